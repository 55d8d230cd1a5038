package config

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

// WeChat is an iLink bot, and the one person whom it hears.
type WeChat struct {
	Token   string `json:"token"`
	Owner   string `json:"owner"`
	BaseURL string `json:"base_url,omitempty"`
}
