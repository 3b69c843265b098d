package payload_test

import (
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/payload"
)

func TestAURLsPathLosesItsCredentials(t *testing.T) {
	const key, uuid = "9f2c4e6a8b0d1f3e5a7c9b1d3f5e7a90", "0198c5f2-7a3b-7c4d-8e5f-6a7b8c9d0e1f"
	for text, want := range map[string]string{
		`Post "https://hooks.slack.com/services/T0AB/B0CD/` + strings.Repeat("X", 24) + `": EOF`: `Post "https://hooks.slack.com/services/T0AB/B0CD/[hidden]": EOF`,

		`https://api.telegram.org/bot110201543:AAHdqTcvCH1vGWJxfSeo-fSAs0K5PALD/sendMessage`: `https://api.telegram.org/[hidden]/sendMessage`,
		`http://[::1]:8081/bot42:short/getMe`:                                                `http://[::1]:8081/[hidden]/getMe`,
		`wss://mainnet.infura.io/ws/v3/` + key + `: refused`:                                 `wss://mainnet.infura.io/ws/v3/[hidden]: refused`,
		`(mainnet.infura.io/v3/` + key + `).`:                                                `(mainnet.infura.io/v3/[hidden]).`,
		`POST /v3/` + key + `?id=1 gave 500`:                                                 `POST /v3/[hidden]?id=[hidden] gave 500`,
		`https://u:p@a.test/v2/alcht_7Hq2LmZ9xK4pW1vB8nR3`:                                   `https://[hidden]@a.test/v2/[hidden]`,
		`https://hooks.zapier.com/hooks/catch/123456/bq7x2k/`:                                `https://hooks.zapier.com/hooks/catch/[hidden]/[hidden]/`,
		`https://flow.test/webhook/` + uuid + `/run`:                                         `https://flow.test/webhook/[hidden]/run`,
		`https://a.test/reset-password/` + uuid:                                              `https://a.test/reset-password/[hidden]`,
		`https://a.test/use/key/hunter22/go;jsessionid=` + key:                               `https://a.test/use/key/[hidden]/go;jsessionid=[hidden]`,
		`https://a.test/v1/tokens/tok_1NXWPnLkdIwHu7ix`:                                      `https://a.test/v1/tokens/[hidden]`,
		`https://a.test/accounts/sk_demo_7Hq2LmZ9xK4pW1vB`:                                   `https://a.test/accounts/[hidden]`,
		`https://a.test/payments/pi_3Mx7Hq2L_secret_K4pW1vB8nR3x`:                            `https://a.test/payments/[hidden]`,
		`https://a.test/users/eyJhbGciOiJub25lIn0.eyJhIjoxfQ.x1`:                             `https://a.test/users/[hidden]`,
		`{"url":"https:\/\/a.test\/v3\/` + key + `"}`:                                        `{"url":"https:\/\/a.test\/v3\/[hidden]"}`,
		"to " + url.QueryEscape("https://a.test/v3/"+key):                                    "to " + url.QueryEscape("https://a.test/v3/") + "[hidden]",
	} {
		require.Equal(t, want, payload.Redact(text))
		require.Equal(t, want, payload.Redact(want), "a second scrubbing changes nothing")
	}
}

func TestAURLsPathKeepsWhatWasCalled(t *testing.T) {
	for _, path := range []string{
		"/v1/charges/ch_3MxLq2LkdIwHu7ix0snN0B15/capture", "/v1/payment_intents/pi_3MxLq2LkdIwHu7ix0snN0B15", "/v1/webhook_endpoints/we_1Mr5jULkdIwHu7ix",
		"/v2/checkout/orders/5O190127TN364715T/capture", "/v2/payments/authorizations/0VF52814937998046/void", "/v71/payments/QFQTPCQ8HXSKGK82/refunds",
		"/2010-04-01/Accounts/AC9f2c4e6a8b0d1f3e5a7c9b1d3f5e7a90/Messages.json", "/track/ORD-2027-000123-7F3A9C", "/track/179890123456789012",
		"/jobs/0198c5f2-7a3b-7c4d-8e5f-6a7b8c9d0e1f:charge.3:undo", "/jobs/01JGZ4K8Q2M7X9V3B5N6C1D0EF", "/oauth2/token/refresh", "/webhooks/orders/1001234",
		"/shop.v1.InventoryService/ReserveItemsByWarehouseID", "/docs/how-to-refund-a-partial-capture", "/people/Ada%20King%20of%20Lovelace",
	} {
		text := `Post "https://api.test` + path + `": EOF`
		require.Equal(t, text, payload.Redact(text))
	}
	const notAURL = "open /var/lib/blobs/9f2c4e6a8b0d1f3e5a7c9b1d3f5e7a90: no such file"
	require.Equal(t, notAURL, payload.Redact(notAURL))
}

func TestRandomKeysInAPathAreHiddenInEveryAlphabet(t *testing.T) {
	random, key := rand.NewChaCha8([32]byte{}), make([]byte, 24)
	for range 1000 {
		_, _ = random.Read(key)
		for _, spelled := range []string{hex.EncodeToString(key[:16]), base64.RawURLEncoding.EncodeToString(key), base32.StdEncoding.EncodeToString(key[:20])} {
			require.Equal(t, "https://a.test/v2/[hidden]", payload.Redact("https://a.test/v2/"+spelled), spelled)
		}
	}
}

// Work that grew with the square of these texts would outlast the test's timeout.
func TestALongRunOfURLsIsScrubbedToItsEnd(t *testing.T) {
	for _, part := range []string{"a://x:y/", "http://a/", "/key"} {
		text := "https://a.test/" + strings.Repeat(part, 1<<18/len(part)) + " https://a.test/token/hunter22"
		require.True(t, strings.HasSuffix(payload.HideUncut(text, nil), "/token/[hidden]"), part)
	}
}
