package bot

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"strconv"
	"time"

	"troika/bridges/harness"
)

// signed returns the body to post, with the signature in it or in the header.
func (p *post) signed(now time.Time) []byte {
	stamp := strconv.FormatInt(now.Unix(), 10)
	if p.secret != "" && p.feishu {
		// Feishu has the key hold everything, and signs an empty message.
		p.body["timestamp"], p.body["sign"] = stamp, base64.StdEncoding.EncodeToString(mac(stamp+"\n"+p.secret, ""))
	}
	body := harness.Compact(p.body)
	if p.secret != "" && !p.feishu {
		p.header.Set("X-Troika-Timestamp", stamp)
		p.header.Set("X-Troika-Signature", "sha256="+hex.EncodeToString(mac(p.secret, stamp+"."+body)))
	}
	return []byte(body)
}

func mac(key, message string) []byte {
	hash := hmac.New(sha256.New, []byte(key))
	hash.Write([]byte(message))
	return hash.Sum(nil)
}
