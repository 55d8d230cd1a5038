package main

import "troika/e2e/wechatmock"

// forever keeps a mock until this program ends.
type forever struct{}

func (forever) Cleanup(func()) {}

// wechatStage serves the one test that pairs: "start" gives the mock's address, and "scan" the digits on the phone.
func wechatStage() func(string) (string, error) {
	server := wechatmock.Start(forever{})
	return func(step string) (string, error) {
		if step == "start" {
			return server.URL, nil
		}
		server.Scan()
		return wechatmock.Digits, nil
	}
}
