package store_test

import (
	"crypto/aes"
	"crypto/cipher"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/saga"
)

type gcm struct{ cipher.AEAD }

func (g gcm) Encrypt(plain, bound []byte) ([]byte, error)  { return g.Seal(nil, nil, plain, bound), nil }
func (g gcm) Decrypt(sealed, bound []byte) ([]byte, error) { return g.Open(nil, nil, sealed, bound) }

func TestEveryValuePassesThroughTheVault(t *testing.T) {
	t.Parallel()
	block, err := aes.NewCipher(make([]byte, 16))
	require.NoError(t, err)
	aead, err := cipher.NewGCMWithRandomNonce(block)
	require.NoError(t, err)
	b := newTable(t, "compensatable hold", "pivot pay")
	b.db.Vault.Cipher = gcm{aead}
	ctx, conn, inTheClear := t.Context(), b.db.Brief(), b.id
	small, large := []byte(`"planted"`), []byte(`"planted`+strings.Repeat(".", 5000)+`"`)

	origins, err := b.db.Insert(ctx, conn, []store.NewSaga{{Request: saga.Request{Name: "story", Version: 1, Ref: "sealed", Input: small}}}, "", nil)
	require.NoError(t, err)
	b.id = origins[0].ID
	b.read(t, "writer", false)
	for _, output := range [][]byte{small, large} {
		b.answer(t, "writer", saga.Answer{Outcome: saga.OutcomeDone, Output: output})
		require.Equal(t, "won", b.commit(t, "writer"))
	}
	_, err = b.db.InsertSignal(ctx, conn, b.id, "go", small, machine.Author{})
	require.NoError(t, err)
	require.Zero(t, clienttest.Count(t, b.db.Pool(), `
		SELECT count(*) FROM (
			SELECT input FROM oxbow.sagas UNION ALL SELECT output FROM oxbow.history UNION ALL SELECT payload FROM oxbow.signals
		) stored (value) WHERE position('planted' IN value) > 0`))

	b.read(t, "reader", false)
	state := b.states["reader"]
	left, err := b.db.Values(ctx, b.db.Brief(), b.id, state.AllUnloaded())
	require.NoError(t, err)
	signal, err := b.db.Signal(ctx, conn, b.id, "go")
	require.NoError(t, err)
	require.Equal(t, [][]byte{small, small, large, small}, [][]byte{state.Input, state.Outputs()["hold"], left[0], signal.Payload})

	damage := func(id string) string {
		loaded, _, err := b.db.Load(ctx, conn, []store.Read{{ID: id, Have: store.Whole}})
		require.NoError(t, err)
		return loaded[0].Damage
	}
	require.Empty(t, damage(inTheClear))
	b.exec(t, "UPDATE oxbow.sagas SET input = (SELECT input FROM oxbow.sagas WHERE ref = 'sealed')")
	require.Contains(t, damage(inTheClear), "decrypting")
	b.db.Vault.Cipher = nil
	require.Contains(t, damage(b.id), "no cipher")
}
