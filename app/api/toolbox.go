package api

import "troika/router"

// A repository's notes. Each change returns them all.
var (
	Memory     = define[router.RepoRequest, router.Memory]("memory")
	SaveNote   = define[router.NoteRequest, router.Memory]("save_note")
	DeleteNote = define[router.NoteRequest, router.Memory]("delete_note")
	AcceptNote = define[router.NoteRequest, router.Memory]("accept_note")
	RejectNote = define[router.NoteRequest, router.Memory]("reject_note")
)

// Workbench writes a router.Workbench as JSON. It holds the sender's environment,
// so it is a stream, which no page can ask for.
var Workbench = Stream[router.RepoRequest]{"workbench"}
