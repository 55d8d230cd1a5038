package meter

import (
	"testing"

	"github.com/stretchr/testify/require"

	"troika/router"
	"troika/router/config"
)

func TestAnEmptyAllowListAdmitsOnlyTheModelServer(t *testing.T) {
	for _, server := range []string{"", "https://model.test"} {
		var launch router.Launch
		require.NoError(t, config.DecodeYAML("config.yaml", []byte("network: {allow: []}"), &launch.Settings))
		launch.Profile.BaseURL = server
		t.Chdir(t.TempDir()) // a socket's path must be short
		gateway, err := attachGateway(&launch, ".")
		require.NoError(t, err)
		gateway.Close()
		require.NotEmpty(t, launch.Policy.Gateway, "the gateway is the only network")
		require.False(t, gateway.allowed.admits("other.test", "443"))
		require.Equal(t, server != "", gateway.allowed.admits("model.test", "443"))
	}
}
