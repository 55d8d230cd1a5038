// The macOS driver's other half, for `osascript -l JavaScript`. It takes an
// action's name as its argument, and JSON on stdin, and prints JSON.
ObjC.import('AppKit')

const system = Application('System Events')
const board = $.NSPasteboard.generalPasteboard

/** @param {AppProcess} process */
function windowsOf(process) {
  const id = process.unixId()
  const app = [process.name(), process.displayedName(), process.bundleIdentifier()].filter(Boolean)
  return process.windows.name().map((title) => ({ id, app, title: title || '' }))
}

const actions = {
  windows: () => system.processes.whose({ backgroundOnly: false })().flatMap(windowsOf).filter((window) => window.title),

  // System Events lists a program's front window first.
  focused: () => windowsOf(system.processes.whose({ frontmost: true })[0])[0] || {},

  /** @param {{ id: number, title: string }} window */
  raise({ id, title }) {
    const process = system.processes.whose({ unixId: id })[0]
    const window = process.windows.byName(title)
    window.attributes.byName('AXMinimized').value = false
    process.frontmost = true
    window.actions.byName('AXRaise').perform()
  },

  /** @param {{ character: string, code: number, held: string[] }} chord */
  press({ character, code, held }) {
    if (code) system.keyCode(code, { using: held })
    else system.keystroke(character, { using: held })
  },

  /** @param {string} text */
  lend(text) {
    const items = (board.pasteboardItems.js || []).map((item) =>
      item.types.js
        .filter((type) => !item.dataForType(type).isNil())
        .map((type) => [type.js, item.dataForType(type).base64EncodedStringWithOptions(0).js]),
    )
    board.clearContents
    board.setStringForType(text, $.NSPasteboardTypeString)
    return { items, count: String(board.changeCount) }
  },

  /** @param {{ items: [type: string, base64: string][][], count: string }} loan */
  restore({ items, count }) {
    if (String(board.changeCount) !== count) return // the user has copied something since
    board.clearContents
    const restored = items.map((forms) => {
      const item = $.NSPasteboardItem.alloc.init
      for (const [type, data] of forms) item.setDataForType($.NSData.alloc.initWithBase64EncodedStringOptions(data, 0), type)
      return item
    })
    board.writeObjects($(restored))
  },
}

/** @param {[keyof typeof actions]} arguments */
function run([action]) {
  const input = $.NSFileHandle.fileHandleWithStandardInput.readDataToEndOfFile
  const argument = JSON.parse($.NSString.alloc.initWithDataEncoding(input, $.NSUTF8StringEncoding).js)
  return JSON.stringify(actions[action](argument) || null)
}
