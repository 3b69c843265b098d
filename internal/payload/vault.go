package payload

import (
	"errors"
	"fmt"
)

// Cipher encrypts and authenticates, as Tink's AEAD does.
type Cipher interface {
	Encrypt(plaintext, associatedData []byte) ([]byte, error)
	Decrypt(ciphertext, associatedData []byte) ([]byte, error)
}

// Vault is the last stop of an input, output or signal on its way to Postgres, and
// its first on the way back. The zero Vault stores values as they are.
type Vault struct{ Cipher Cipher }

// Place is where a value is stored. A sealed value opens nowhere else.
type Place struct {
	// Saga is its ID or, for an input, which is sealed before there is one, its name.
	Saga string
	// Slot is the ref for an input, and the step for a signal.
	Slot string
	// Revision is set for an output.
	Revision int64
}

func (p Place) bytes() []byte { return fmt.Appendf(nil, "%q %q %d", p.Saga, p.Slot, p.Revision) }

// sealedMark opens a sealed value. No JSON begins with it.
const sealedMark = 1

var errSealed = errors.New("a stored value is encrypted, and this process has no cipher")

// Seal returns what to store for value, which may be nil.
func (v Vault) Seal(value []byte, at Place) ([]byte, error) {
	if v.Cipher == nil || value == nil {
		return value, nil
	}
	sealed, err := v.Cipher.Encrypt(value, at.bytes())
	if err != nil {
		return nil, fmt.Errorf("encrypting a value: %w", err)
	}
	return append([]byte{sealedMark}, sealed...), nil
}

// Open is the reverse of Seal. What was stored in the clear still opens.
func (v Vault) Open(stored []byte, at Place) ([]byte, error) {
	switch {
	case len(stored) == 0 || stored[0] != sealedMark:
		return stored, nil
	case v.Cipher == nil:
		return nil, errSealed
	}
	value, err := v.Cipher.Decrypt(stored[1:], at.bytes())
	if err != nil {
		return nil, fmt.Errorf("decrypting a value: %w", err)
	}
	return value, nil
}
