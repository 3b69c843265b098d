package payload

import (
	"cmp"
	"net/url"
	"reflect"
	"strconv"
	"strings"
	"time"
)

// SecretsIn is [Shape.Secrets] for a Go value that is not stored, and may have no
// JSON: a result that came with an error, or one that cannot be encoded.
func SecretsIn(value any) []string {
	f := finder{seen: map[visit]bool{}}
	f.value(reflect.ValueOf(value), "", false)
	return f.secrets
}

type finder struct {
	secrets []string
	seen    map[visit]bool
	// tagged means inside a field that is tagged secret, where the keys of maps are secret too.
	tagged bool
}

type visit struct {
	at     uintptr
	length int
	typ    reflect.Type
	secret bool
}

func (f *finder) first(v reflect.Value, secret bool) bool {
	key := visit{at: v.Pointer(), typ: v.Type(), secret: secret}
	if v.Kind() == reflect.Slice {
		key.length = v.Len()
	}
	again := f.seen[key]
	f.seen[key] = true
	return !again
}

// value looks in v, which is or is inside the member called name.
func (f *finder) value(v reflect.Value, name string, secret bool) {
	if !v.IsValid() || v.IsZero() {
		return
	}
	if k := v.Kind(); (k == reflect.Pointer || k == reflect.Map || k == reflect.Slice) && !f.first(v, secret) {
		return
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		f.value(v.Elem(), name, secret)
	case reflect.Struct:
		if secret && v.Type() == timeType && v.CanInterface() {
			f.secrets = append(f.secrets, printedTime(v.Interface().(time.Time))...)
		} else {
			f.fields(v, name, secret)
		}
	case reflect.Map:
		for key, entry := range v.Seq2() {
			if f.tagged {
				f.value(key, name, true)
			}
			f.value(entry, key.String(), secret || secretName(key.String()) || secretNumber(name, key.String()))
		}
	case reflect.Slice, reflect.Array:
		f.elements(v, name, secret)
	default:
		switch {
		case !secret:
		case v.Kind() == reflect.String:
			f.secrets = append(f.secrets, printedString(v.String())...)
		case v.CanFloat():
			f.secrets = append(f.secrets, printedFloat(v.Float(), v.Type().Bits())...)
		case v.CanInt():
			f.secrets = append(f.secrets, strconv.FormatInt(v.Int(), 10))
		case v.CanUint():
			f.secrets = append(f.secrets, strconv.FormatUint(v.Uint(), 10))
		}
	}
}

func (f *finder) fields(v reflect.Value, name string, secret bool) {
	for field, value := range v.Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		// What is left out may lead to a client or a pool, which others are changing.
		if k := value.Kind(); (key == "-" || !field.IsExported() && !field.Anonymous) && k != reflect.String && !value.CanInt() {
			continue
		}
		key = cmp.Or(key, field.Name)
		outer := f.tagged
		f.tagged = outer || taggedSecret(field)
		f.value(value, key, secret || f.tagged || secretName(key) || secretName(field.Name) || secretNumber(name, key))
		f.tagged = outer
	}
}

func (f *finder) elements(v reflect.Value, name string, secret bool) {
	switch {
	case v.Type() == rawType && secret:
		f.secrets = append(f.secrets, Everything.Secrets(v.Bytes())...)
	case v.Type() == rawType:
		f.secrets = append(f.secrets, ByName.Secrets(v.Bytes())...)
	case v.Type().Elem().Kind() != reflect.Uint8:
		for i := range v.Len() {
			f.value(v.Index(i), name, secret)
		}
	case secret:
		octets := make([]byte, v.Len())
		for i := range octets {
			octets[i] = byte(v.Index(i).Uint())
		}
		f.secrets = append(f.secrets, printedBytes(octets)...)
	}
}

// BaggageSecrets returns the values in a W3C baggage header that may be secret.
// Short ones with harmless names, such as a region, would match ordinary words.
func BaggageSecrets(header string) (secrets []string) {
	for member := range strings.SplitSeq(header, ",") {
		member, _, _ = strings.Cut(member, ";")
		name, value, _ := strings.Cut(member, "=")
		if plain, err := url.PathUnescape(value); err == nil {
			value = plain
		}
		if len(value) >= longSecret || secretName(name) {
			secrets = append(secrets, value)
		}
	}
	return secrets
}
