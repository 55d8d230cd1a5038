package host

import (
	"encoding/xml"
	"net"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/credentials/environ"
)

func TestSystemProxySettings(t *testing.T) {
	const local = "localhost,127.0.0.1,::1"
	for name, test := range map[string]struct {
		proxy                 proxy
		plain, secure, direct string
	}{
		"macOS": {macProxy(`<dictionary> {
  ExceptionsList : <array> {
    0 : *.local
    1 : localhost
  }
  HTTPEnable : 0
  HTTPPort : 1
  HTTPProxy : old.example
  HTTPSEnable : 1
  HTTPSPort : 7890
  HTTPSProxy : 127.0.0.1
}`), "", "http://127.0.0.1:7890", local + ",.local"},
		"macOS off":      {macProxy("<dictionary> {\n  HTTPEnable : 0\n}"), "", "", ""},
		"Windows":        {windowsProxy("127.0.0.1:7890", "10.*;*.corp.example;<local>"), "http://127.0.0.1:7890", "http://127.0.0.1:7890", local + ",.corp.example"},
		"Windows, split": {windowsProxy("http=a:1;socks=b:2", ""), "http://a:1", "socks5://b:2", local},
		"KDE":            {kdeProxy("[Proxy Settings]\nProxyType=1\nhttpsProxy=http://a 1\nsocksProxy=socks://b 2\n"), "socks5://b:2", "http://a:1", local},
		"KDE off":        {kdeProxy("ProxyType=0\nhttpProxy=http://a 1\n"), "", "", ""},
	} {
		env := environ.Env(test.proxy.variables())
		require.Equal(t, []string{test.plain, test.secure, test.direct}, []string{env.Get("http_proxy"), env.Get("HTTPS_PROXY"), env.Get("no_proxy")}, name)
	}
}

func TestLanguage(t *testing.T) {
	for want, cases := range map[string][]environ.Env{
		"zh": {{"LANG=zh_CN.UTF-8"}, {"LANG=en_US.UTF-8", "LC_ALL=zh_TW"}, {"LANG=en_US.UTF-8", "LANGUAGE=ja:zh_CN:en"}, {"LANG=zh"}},
		"en": {{"LANG=en_GB.UTF-8"}, {"LANG=zh_CN.UTF-8", "LC_MESSAGES=en_US"}, {"LC_ALL=C", "LANGUAGE=zh_CN"}},
	} {
		for _, env := range cases {
			require.Equal(t, want, Language(env), env)
		}
	}
	require.Equal(t, "zh", firstSpoken([]string{"de-DE", "zh-Hans-CN", "en"}))
}

func TestOnlyAWorkingOutsideInterfaceCounts(t *testing.T) {
	const up = net.FlagUp | net.FlagRunning
	leads := func(name string, flags net.Flags, ip string) bool {
		return leadsOut(net.Interface{Name: name, Flags: flags}, []net.Addr{&net.IPNet{IP: net.ParseIP(ip)}})
	}
	require.True(t, leads("wlan0", up, "192.168.1.5"))
	require.False(t, leads("eth0", net.FlagUp, "192.168.1.5"), "no cable")
	require.False(t, leads("en0", up, "fe80::1"), "no lease")
	require.False(t, leads("docker0", up, "172.17.0.1"))
	require.False(t, leads("lo", up|net.FlagLoopback, "10.0.0.1"))
}

func TestLaunchAgentKeepsItsArguments(t *testing.T) {
	argv := []string{"/Applications/R&D <三驾>.app/troika", "--hidden"}
	var plist struct {
		Arguments []string `xml:"dict>array>string"`
	}
	require.NoError(t, xml.Unmarshal([]byte(launchAgent(argv)), &plist))
	require.Equal(t, argv, plist.Arguments)
}
