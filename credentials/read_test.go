package credentials

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"troika/credentials/environ"
)

func TestAFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	const secret = "密钥-0123456789"
	home := t.TempDir()
	env := environ.Env{"HOME=" + home, "USERPROFILE=" + home}
	read := func(content string) (string, error) {
		require.NoError(t, os.WriteFile(filepath.Join(home, "我的 key"), []byte(content), 0o600))
		return Source{FromFile: "~/我的 key"}.Read(t.Context(), env)
	}
	utf16 := func(order unicode.Endianness) string {
		encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(secret + "\r\n")
		require.NoError(t, err)
		return encoded
	}
	for _, content := range []string{secret, secret + "\u200b\n", "\uFEFF" + secret + " \r\n\r\n", utf16(unicode.LittleEndian), utf16(unicode.BigEndian)} {
		got, err := read(content)
		require.NoError(t, err)
		require.Equal(t, secret, got)
	}
	for content, cause := range map[string]string{"\n": "empty", "k\x00e\x00y\x00": "not text", "\xd6\xd0": "as UTF-8", strings.Repeat("x", MaxSecretSize+1): "larger than"} {
		_, err := read(content)
		require.ErrorContains(t, err, cause)
	}
}

func TestSourcesSayWhatIsWrong(t *testing.T) {
	t.Setenv("ENGINE_KEY", "the engine's own")
	env := environ.Env{"KEY= value\r"}
	got, err := Source{FromEnv: "KEY"}.Read(t.Context(), env)
	require.NoError(t, err)
	require.Equal(t, "value", got)

	for source, cause := range map[Source]string{
		{}:                                        "exactly one",
		{FromEnv: "KEY", FromFile: "KEY"}:         "exactly one",
		{FromEnv: "ENGINE_KEY"}:                   "ENGINE_KEY is not set",
		{FromFile: "key.txt"}:                     "relative",
		{FromFile: t.TempDir()}:                   "not a file",
		{FromFile: t.TempDir() + "/absent"}:       "absent",
		{From1Password: "--help"}:                 "op://vault/item/field",
		{From1Password: "op://Private/item/pass"}: "not on PATH",
	} {
		_, err := source.Read(t.Context(), env)
		require.ErrorContains(t, err, cause)
	}
	_, err = Source{FromEnv: "sk-pasted0123456789abcdefghij"}.Read(t.Context(), env)
	require.NotContains(t, err.Error(), "pasted", "a key put where its name belongs is not repeated")
}
