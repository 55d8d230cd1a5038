package toolbox

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"troika/e2e/rig"
)

// addGoModule imports nothing, so that gopls has little to load.
func addGoModule(w *rig.World) {
	w.Write("go.mod", "module shop\n\ngo 1.22\n")
	w.Write("cart.go", `package shop

type Cart struct{}

// Total adds up the cart.
func (c *Cart) Total() int { return 1 }

type Order struct{}

func (o Order) Total() int { return 2 }
`)
	w.Write("结 账.go", "package shop\r\n\r\nfunc pay(c *Cart) int { _ = \"合计😀\"; return c.Total() }\r\n")
}

func TestGoSymbolsStayCurrent(t *testing.T) {
	w := newWorld(t, "approvals: {deny: ['Read(secret.go)']}")
	addGoModule(w)
	w.Write("secret.go", "package shop\n\nvar hidden = new(Cart).Total()\n")
	w.Write("open.go", "package shop\n\nvar shown = hidden\n")
	c := connect(t, w)
	require.Equal(t, "cart.go:3:6: struct Cart\ncart.go:6:16: method Cart.Total\ncart.go:8:6: struct Order\ncart.go:10:16: method Order.Total",
		c.call("code.symbols", object{"path": "cart.go"}))
	require.Equal(t, "cart.go:6:16: method Cart.Total\ncart.go:10:16: method Order.Total", c.call("code.symbols", object{"query": "tot"}))

	definition := c.call("code.definition", object{"symbol": "Total", "path": "结 账.go"})
	require.Contains(t, definition, "cart.go:6:16: func (c *Cart) Total() int")
	require.Contains(t, definition, "Total adds up the cart.")
	require.NotContains(t, definition, "Order")
	require.Regexp(t, `(?s)^cart.go:8:6: type Order.*taken for a package`, c.call("code.definition", object{"symbol": "shop.Order"}))

	const declared = "Uses of the one at cart.go:6:16:\ncart.go:6:16: func (c *Cart) Total() int { return 1 }\n"
	uses := object{"symbol": "Cart.Total"}
	require.Equal(t, declared+`结 账.go:3:45: func pay(c *Cart) int { _ = "合计😀"; return c.Total() }`, c.call("code.references", uses))

	require.NoError(t, os.Remove(w.Path("结 账.go")))
	w.Write("make.go", "package shop\n\nfunc build() Order { return Order{} }\n")
	w.Write("new.go", "package shop\n\nvar n = build().Total()\n")
	require.NotContains(t, c.call("code.references", uses), "new.go")
	w.Write("make.go", "package shop\n\nfunc build() *Cart { return nil }\n") // a file that does not hold the name
	require.Equal(t, declared+"new.go:3:17: var n = build().Total()", c.call("code.references", uses))

	require.Equal(t, "Uses of the one at a place that a rule hides:\nopen.go:3:13: var shown = hidden", c.call("code.references", object{"symbol": "hidden"}))
	require.True(t, w.Running("gopls"))
	for _, process := range w.Processes() {
		if strings.Contains(process.Command, "gopls") {
			_ = syscall.Kill(process.PID, syscall.SIGKILL) // one may have taken the next with it
		}
	}
	require.Contains(t, c.call("code.references", uses), declared, "a server that has died starts again")
}

func TestTheOwnerFindsAMethodAmongManyNamesakes(t *testing.T) {
	w := newWorld(t, "")
	w.Write("go.mod", "module shop\n\ngo 1.22\n")
	for n := range 120 {
		w.Write(fmt.Sprintf("t%03d.go", n), fmt.Sprintf("package shop\n\ntype T%d int\n\nfunc (T%[1]d) Close() {}\n", n))
	}
	require.Regexp(t, `^t119.go:5:13: func \(T119\) Close`, connect(t, w).call("code.definition", object{"symbol": "T119.Close(ctx)"}))
}

func TestAPackageTellsNamesakesApart(t *testing.T) {
	w := newWorld(t, "")
	w.Write("go.mod", "module shop\n\ngo 1.22\n")
	for _, name := range []string{"cart", "art"} {
		w.Write(name+"/all.go", "package "+name+"\n\ntype List int\n\nfunc (List) Len() {}\n\nfunc New() {}\n")
	}
	w.Write("main.go", "package shop\n\nimport \"shop/cart\"\n\nfunc run() { cart.New() }\n")
	c := connect(t, w)
	for symbol, want := range map[string]string{"art.New": "art/all.go:7:6: ", "cart.List.Len": "cart/all.go:5:13: "} {
		found := c.call("code.definition", object{"symbol": symbol})
		require.True(t, strings.HasPrefix(found, want), found)
		require.Equal(t, 1, strings.Count(found, "all.go"), found)
	}
}

func TestTypeScriptSymbolsStayCurrent(t *testing.T) {
	w := newWorld(t, "")
	w.Write("tsconfig.json", `{"compilerOptions": {"noLib": true, "types": []}}`)
	w.Write("cart.ts", "\uFEFFexport class 购物车 { total() { return 1 } }\nexport const total = 2\n")
	w.Write("pay.ts", "import { 购物车 } from './cart'\nconst 表情 = '😀', sum = new 购物车().total()\n")
	c := connect(t, w)
	uses := object{"symbol": "购物车.total"}
	require.Equal(t, "Uses of the one at cart.ts:1:20:\ncart.ts:1:20: export class 购物车 { total() { return 1 } }\n"+
		"pay.ts:2:33: const 表情 = '😀', sum = new 购物车().total()", c.call("code.references", uses))
	require.Contains(t, c.call("code.definition", object{"symbol": "total", "path": "pay.ts", "line": 2}), "(method) 购物车.total(): number")

	c.call("file.edit", editOf("pay.ts", object{"op": "insert_before", "text": "// moved down"}))
	require.Contains(t, c.call("code.references", uses), "pay.ts:3:33:")
}

func TestWithNoServerTheTextIsSearched(t *testing.T) {
	w := newWorld(t, `toolbox:
  timeout: 1s
  language_servers:
    go: {command: no-such-server, extensions: .go}
    rust: {command: sleep, args: [600], extensions: [rs]}`)
	addGoModule(w)
	w.Write("tool.py", "def 合计(x):\n    return x\n\nprint(合计(1), 合计二)\n")
	w.Write("lib.rs", "pub fn count() {}\n")
	c := connect(t, w)
	require.Equal(t, "By text search, which may be wrong or miss some, since no language server is configured for these files:\ntool.py:1:5: def 合计(x):",
		c.call("code.definition", object{"symbol": "合计", "path": "tool.py"}))
	require.Regexp(t, `^By text search.*no-such-server.*\ncart.go:8:6: type Order struct{}$`, c.call("code.definition", object{"symbol": "Order"}))
	require.Regexp(t, `^By text search.*no answer within 1s.*\nlib.rs:1:8: `, c.call("code.references", object{"symbol": "count"}))

	w.Write("gbk.c", "// \xd6\xd0\xce\xc4\n#define LIMIT 3\n"+strings.Repeat("use(LIMIT);\n", 250))
	require.Regexp(t, `:\ngbk.c:2:9: #define LIMIT 3$`, c.call("code.definition", object{"symbol": "LIMIT"}))
	require.Regexp(t, `\ngbk.c:201:5: use\(LIMIT\);\nand 51 more`, c.call("code.references", object{"symbol": "LIMIT"}))
	w.Write("node_modules/a/index.py", "def a(): pass\n")
	require.Contains(t, c.refused("code.symbols", object{"path": "node_modules"}), "by its own path")
	require.Contains(t, c.call("code.symbols", object{"path": "node_modules/a/index.py"}), "def a()")
	require.Equal(t, "Nothing was found.", c.call("code.references", object{"symbol": "absent"}))
}
