package api

import "troika/bridges/chat"

// The phone. Each is documented on the chat.Hub method of its name.
var (
	Chats  = define[chat.ChatsRequest, chat.Chats]("chats")
	Pair   = define[chat.PairRequest, chat.Chats]("pair")
	Unpair = define[chat.UnpairRequest, chat.Chats]("unpair")
)
