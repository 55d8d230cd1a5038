package main

import (
	"errors"
	"fmt"
	"time"

	"troika/router/store"
	"troika/router/task"
)

// history is what to put in a database, where running so many tasks, or waiting so many days, would take too long.
type history struct {
	Database, Repo string
	// Tasks is how many answered tasks to add. The last of them gets Events events.
	Tasks, Events int
	Spend         []store.Spend
}

// seed fills a database that no engine has open, and returns the last task's id.
func seed(h history) (last string, err error) {
	db, err := store.Open(h.Database)
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	for i := range h.Tasks {
		last = fmt.Sprintf("%012x", i+1)
		record := &store.Record{Task: task.Task{
			ID: task.ID(last), State: task.Answered, Repo: h.Repo, Title: fmt.Sprintf("Question %d", i+1),
			Created: time.Now().Add(time.Duration(i-h.Tasks) * time.Minute),
		}}
		if err := db.Create(record, record.Title); err != nil {
			return "", err
		}
	}
	for _, line := range h.Spend {
		if err := db.AddSpend(line); err != nil {
			return "", err
		}
	}
	return last, db.Append(timeline(task.ID(last), h.Events)...)
}

// timeline is a harness at work: it calls a tool, gets the result, and says something.
func timeline(id task.ID, length int) []task.Event {
	events := make([]task.Event, length)
	for i := range events {
		event := task.Event{Task: id, Kind: task.EventSaid, Text: fmt.Sprintf("Event %d is **done**, with `code` in it.", i+1)}
		if kinds := []task.EventKind{task.EventCalled, task.EventToolResult}; i%3 < len(kinds) {
			event.Kind, event.Tool, event.Call, event.Text = kinds[i%3], "Bash", fmt.Sprint(i/3), fmt.Sprintf("step %d", i+1)
		}
		events[i] = event
	}
	return events
}
