package config

import (
	"fmt"
	"strings"
)

// Channels are the paired chats.
type Channels struct {
	Feishu *Feishu `json:"feishu,omitempty"`
	WeChat *WeChat `json:"wechat,omitempty"`
}

// Feishu is a Feishu or Lark app, and the one person whom it hears.
type Feishu struct {
	AppID     string `json:"app_id"`
	AppSecret string `json:"app_secret"`
	Owner     string `json:"owner"`
	BaseURL   string `json:"base_url,omitempty"`
}

// Validate refuses an app that could not connect, or would hear nobody.
func (f Feishu) Validate() error {
	return checkChannel("feishu", f.BaseURL, [2]string{"app_id", f.AppID}, [2]string{"app_secret", f.AppSecret}, [2]string{"owner", f.Owner})
}

// WeChat is an iLink bot, and the one person whom it hears.
type WeChat struct {
	Token   string `json:"token"`
	Owner   string `json:"owner"`
	BaseURL string `json:"base_url,omitempty"`
}

// Validate refuses a bot that could not connect, or would hear nobody.
func (w WeChat) Validate() error {
	return checkChannel("wechat", w.BaseURL, [2]string{"token", w.Token}, [2]string{"owner", w.Owner})
}

func checkChannel(name, baseURL string, needed ...[2]string) error {
	for _, key := range needed {
		if strings.TrimSpace(key[1]) == "" {
			return fmt.Errorf("%s is missing: give it, or have `troika pair %s` write the channel", key[0], name)
		}
	}
	if baseURL != "" && !strings.HasPrefix(baseURL, "http://") && !strings.HasPrefix(baseURL, "https://") && !strings.HasPrefix(baseURL, "{{") {
		return fmt.Errorf("base_url %q must start with https://", baseURL)
	}
	return nil
}
