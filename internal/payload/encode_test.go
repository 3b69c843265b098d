package payload_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"net"
	"net/netip"
	"reflect"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/oxbow/oxbow/internal/payload"
)

// cents is written and read by methods of its pointer.
type cents struct{ n int }

func (c *cents) MarshalJSON() ([]byte, error)    { return json.Marshal(c.n) }
func (c *cents) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, &c.n) }

// rounded keeps two decimals.
type rounded float64

func (r rounded) MarshalJSON() ([]byte, error) { return fmt.Appendf(nil, "%.2f", float64(r)), nil }

// decimal has many spellings of one number, and an Equal that knows it.
type decimal struct{ units, scale int }

func (d decimal) float() float64               { return float64(d.units) / float64(max(d.scale, 1)) }
func (d decimal) Equal(other decimal) bool     { return d.float() == other.float() }
func (d decimal) MarshalJSON() ([]byte, error) { return json.Marshal(d.float()) }
func (d *decimal) UnmarshalJSON(data []byte) error {
	f, err := strconv.ParseFloat(string(data), 64)
	*d = decimal{int(f * 1000), 1000}
	return err
}

// view is written for another type to read.
type view struct{ total int }

func (v *view) MarshalJSON() ([]byte, error) { return json.Marshal(map[string]int{"Cents": v.total}) }

// defaulted turns an omitted false into true.
type defaulted struct {
	Notify bool `json:",omitempty"`
}

func (d *defaulted) UnmarshalJSON(data []byte) error {
	type plain defaulted
	d.Notify = true
	return json.Unmarshal(data, (*plain)(d))
}

type price struct {
	Cents    int
	Currency string
}

func (p price) IsZero() bool { return p.Cents == 0 }

type charge struct {
	Cents int
	id    string
}

type (
	Buyer  struct{ ID string }
	Seller struct{ ID string }
	// stamped gets the methods of its time, which know nothing of Note.
	stamped struct {
		time.Time
		Note string
	}
)

type quoting struct {
	Token string
}

func (q quoting) MarshalJSON() ([]byte, error) { return nil, errors.New("cannot write " + q.Token) }

func refusal[T any](value T) error {
	_, err := payload.Encode(value)
	return err
}

func TestAPointersMethodWritesTheValueWhereverItStands(t *testing.T) {
	type nested struct {
		Skipped string `json:",omitempty"`
		ByName  map[string]cents
		Any     any `json:"any"`
	}
	for want, value := range map[string]any{
		`5`:                            cents{5},
		`{"Cents":5}`:                  view{5},
		`{"a":[1,[2]]}`:                map[string]any{"a": []any{cents{1}, [1]cents{{2}}}},
		`{"7":{"C":3}}`:                map[int]struct{ C cents }{7: {cents{3}}},
		`[{"ByName":{"a":1},"any":2}]`: []*nested{{ByName: map[string]cents{"a": {1}}, Any: *big.NewInt(2)}},
	} {
		data, err := payload.Encode(value)
		require.NoError(t, err)
		require.Equal(t, want, string(data))
	}
}

func TestAValueThatWouldNotComeBackIsRefusedWithItsPlace(t *testing.T) {
	var none *int
	for want, errs := range map[string][]error{
		"id is unexported": {
			refusal(charge{1, "ch_1"}), refusal[any](&charge{1, "ch_1"}), refusal([]charge{{}, {1, "ch_1"}}),
			refusal(map[string]any{"a": charge{1, "ch_1"}}), refusal(struct{ charge }{charge{1, "ch_1"}}),
		},
		"not valid UTF-8": {
			refusal("M\xfcller"), refusal(map[string]int{"M\xfcller": 1}), refusal[any]([]any{Buyer{"M\xfcller"}}),
			refusal(json.RawMessage("\"M\xfcller\"")),
		},
		"half of a surrogate pair": {
			refusal(json.RawMessage(`"\ud83d"`)), refusal([]any{json.RawMessage(`{"\ude00\ud83d":1}`)}), payload.ByName.Check([]byte(`"a\ud83dz"`)),
		},
		"ID has the same JSON name": {
			refusal(struct {
				Buyer
				Seller
			}{Buyer: Buyer{"b"}}),
			refusal(struct {
				Buyer
				ID string
			}{Buyer: Buyer{"b"}}),
		},
		"would not come back the same": {
			refusal(rounded(1.005)), refusal[any](rounded(1.005)), refusal(defaulted{}), refusal(stamped{time.Now(), "paid"}),
			refusal(decimal{1, 3}), refusal(view{5}), refusal([]any{pgtype.Text{String: "M\xfcller", Valid: true}}),
			refusal(new(big.Float).SetPrec(200).Quo(big.NewFloat(1), big.NewFloat(3))), refusal(map[stamped]int{{time.Now(), "paid"}: 1}),
		},
		"P holds data but its IsZero": {refusal(struct {
			P price `json:",omitzero"`
		}{price{0, "EUR"}})},
		"points to a nil pointer": {refusal(struct{ P **int }{&none})},
		"Err is an interface":     {refusal(struct{ Err error }{errors.New("no")})},
		"cannot write [hidden]":   {refusal(quoting{"tok_live"})},
	} {
		for i, err := range errs {
			require.ErrorContains(t, err, want, "case %d", i)
			require.NotRegexp(t, "ch_1|ller|tok_live", err.Error())
		}
	}
}

func TestValuesThatComeBackRaiseNoAlarm(t *testing.T) {
	type guarded struct {
		sync.Mutex
		N     int
		mu    *sync.RWMutex
		cache map[string]int
		Left  func() `json:"-"`
		memo  string `json:"-"`
	}
	locked := &guarded{N: 1, mu: new(sync.RWMutex), cache: map[string]int{}, Left: func() {}, memo: "m"}
	locked.Lock()
	defer locked.Unlock()
	huge, _ := new(big.Int).SetString("123456789012345678901234567890", 10)
	now := time.Now().In(time.FixedZone("IST", 19800))
	for i, err := range []error{
		refusal(charge{Cents: 1}), refusal(locked), refusal("a real \uFFFD, and \\ufffd \\ud83d"), refusal(json.RawMessage(`"\ud83d\ude00 \ufffd"`)),
		refusal(struct {
			A []int          `json:",omitempty"`
			B map[string]int `json:",omitempty"`
			C price          `json:",omitzero"`
			D json.RawMessage
			E json.Number
		}{A: []int{}, B: map[string]int{}}),
		refusal(huge), refusal(*new(big.Int).Sub(huge, huge)), refusal(big.NewRat(2, 6)), refusal(big.NewFloat(0.1)),
		refusal(decimal{150, 100}), refusal(rounded(1.25)), refusal(defaulted{true}), refusal(map[string]any{"r": rounded(1.005), "n": 1 << 62}),
		refusal(pgtype.Numeric{Int: big.NewInt(100), Valid: true}), refusal(pgtype.Timestamptz{Time: now, Valid: true}), refusal(pgtype.Text{}),
		refusal(uuid.New()), refusal(map[uuid.UUID]netip.Addr{uuid.New(): netip.MustParseAddr("fe80::1%eth0"), {}: {}}), refusal(net.IP{10, 0, 0, 1}),
		refusal(now), refusal(stamped{Time: now}), refusal(map[time.Time]int{now: 1}), refusal[any](nil), refusal[any]((*cents)(nil)),
	} {
		require.NoError(t, err, "case %d", i)
	}
}

func TestATimeKeepsItsInstantInAZoneThatJSONCannotSpell(t *testing.T) {
	born := time.Date(1900, 1, 2, 3, 4, 5, 0, time.FixedZone("AMT", 19*60+32))
	data, err := payload.Encode(struct{ Born *time.Time }{&born})
	require.NoError(t, err)
	back, err := payload.Decode[struct{ Born time.Time }](data)
	require.NoError(t, err)
	require.True(t, born.Equal(back.Born), "%s", data)
}

func TestProtobufMessagesComeBackOrAreRefused(t *testing.T) {
	stamp := timestamppb.Now()
	stamp.ProtoReflect().SetUnknown([]byte{0x78, 1})
	details, err := structpb.NewStruct(map[string]any{"a": []any{1, "b", nil, true}})
	require.NoError(t, err)
	proto.Size(stamp)
	proto.Size(details)
	type reply struct {
		At      *timestamppb.Timestamp
		Details *structpb.Struct
	}
	data, err := payload.Encode(reply{stamp, details})
	require.NoError(t, err)
	back, err := payload.Decode[reply](data)
	require.NoError(t, err)
	require.Equal(t, stamp.AsTime(), back.At.AsTime())
	require.True(t, proto.Equal(details, back.Details))

	type withOneof structpb.Value // without the JSON methods, as generated messages are
	require.ErrorContains(t, refusal((*withOneof)(structpb.NewStringValue("x"))), "Kind is an interface")
	_, err = payload.ShapeOf(reflect.TypeFor[withOneof]())
	require.ErrorContains(t, err, "is an interface")
}

func TestANumberThatItsFloatWouldAlterDoesNotFit(t *testing.T) {
	shape, err := payload.ShapeOf(reflect.TypeFor[struct {
		Wide   float64
		Narrow float32
	}]())
	require.NoError(t, err)
	for _, altered := range []string{`{"Wide":9007199254740993}`, `{"Wide":1e-400}`, `{"Narrow":1234567.89}`, `{"Narrow":16777217}`} {
		require.ErrorContains(t, shape.Check([]byte(altered)), "does not fit", altered)
	}
	for _, kept := range []string{`{"Wide":0.33333333333333333333}`, `{"Wide":1e300}`, `{"Wide":-0.0}`, `{"Wide":1152921504606846976}`, `{"Narrow":19.990}`, `{"Narrow":0.100000001}`} {
		require.NoError(t, shape.Check([]byte(kept)), kept)
	}
}

func TestAPlainTypeCostsNoAllocationsPerElement(t *testing.T) {
	value := struct {
		Lines []Buyer
		At    time.Time
	}{make([]Buyer, 100), time.Now()}
	bare := testing.AllocsPerRun(200, func() { copied := value; _, _ = json.Marshal(&copied) })
	require.LessOrEqual(t, testing.AllocsPerRun(200, func() { _, _ = payload.Encode(value) }), bare+10)
}
