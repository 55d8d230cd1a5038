package typescript

import (
	"flag"
	"os"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"troika/app/api"
	"troika/router/config"
	"troika/router/task"
)

var update = flag.Bool("update", false, "rewrite the frontend's types")

const root = "../../.."

func TestTheFrontendsTypesAreCurrent(t *testing.T) {
	const path = root + "/frontend/src/api/types.ts"
	want, err := Generate(root, api.Ops)
	require.NoError(t, err)
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(want), 0o644))
	}
	got, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, want, string(got), "run: go test ./app/api/typescript -update")
}

func TestTypesFollowEncodingJSON(t *testing.T) {
	type Embedded struct {
		When time.Time `json:"when"`
	}
	type Sample struct {
		Embedded
		Unknown *float64       `json:"unknown"`
		List    []string       `json:"list"`
		Absent  []config.Check `json:"absent,omitempty"`
		Bytes   []byte         `json:"bytes,omitzero"`
		Private string         `json:"-"`
		Check   task.Check     `json:"check"`
		Verdict task.Verdict   `json:"verdict"`
	}
	got, err := Generate(root, []api.Description{{Name: "try", Params: reflect.TypeFor[api.None](), Result: reflect.TypeFor[Sample]()}})
	require.NoError(t, err)
	require.Contains(t, got, "try: { params: Record<string, never>; result: Sample }")
	require.Contains(t, got, `export type Verdict = "passed" | "unverified" | "failed" | ""`)
	require.Contains(t, got, `export interface Sample {
  when: string
  unknown: number | null
  list: string[] | null
  absent?: ConfigCheck[]
  bytes?: string
  check: Check
  verdict: Verdict
}`)
}
