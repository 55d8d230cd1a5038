package main

import "troika/e2e/wechatmock"

// forever keeps a mock until this program ends.
type forever struct{}

func (forever) Cleanup(func()) {}

// wechatStage serves the one test that pairs: it gives the mock's url and token, or scans and gives the phone's digits.
func wechatStage() func(string) (string, error) {
	server := wechatmock.Start(forever{})
	return func(step string) (string, error) {
		switch step {
		case "url":
			return server.URL, nil
		case "token":
			return wechatmock.Token, nil
		}
		server.Scan()
		return wechatmock.Digits, nil
	}
}
