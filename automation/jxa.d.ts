// As much of JavaScript for Automation as desktop.js uses. Reading a property of an
// Objective-C object calls that method, and its js is the value in JavaScript.

interface Bridged<Value> {
  js: Value
}

interface NSData {
  isNil(): boolean
  base64EncodedStringWithOptions(options: 0): Bridged<string>
}

interface NSPasteboardItem {
  types: Bridged<Bridged<string>[]>
  dataForType(type: Bridged<string>): NSData
  setDataForType(data: NSData, type: string): boolean
}

declare const ObjC: { import(framework: string): void }

declare const $: {
  <Value>(value: Value): Bridged<Value>
  NSData: { alloc: { initWithBase64EncodedStringOptions(text: string, options: 0): NSData } }
  NSFileHandle: { fileHandleWithStandardInput: { readDataToEndOfFile: NSData } }
  NSPasteboard: {
    generalPasteboard: {
      changeCount: unknown
      clearContents: unknown
      pasteboardItems: Bridged<NSPasteboardItem[] | undefined>
      setStringForType(text: string, type: Bridged<string>): boolean
      writeObjects(items: Bridged<NSPasteboardItem[]>): boolean
    }
  }
  NSPasteboardItem: { alloc: { init: NSPasteboardItem } }
  NSPasteboardTypeString: Bridged<string>
  NSString: { alloc: { initWithDataEncoding(data: NSData, encoding: number): Bridged<string> } }
  NSUTF8StringEncoding: number
}

interface Named<Element> {
  byName(name: string): Element
}

interface AppProcess {
  frontmost: boolean
  unixId(): number
  name(): string
  displayedName(): string | null
  bundleIdentifier(): string | null
  windows: { name(): (string | null)[] } & Named<{
    attributes: Named<{ value: unknown }>
    actions: Named<{ perform(): void }>
  }>
}

declare function Application(name: 'System Events'): {
  processes: {
    whose(filter: { backgroundOnly?: boolean; frontmost?: boolean; unixId?: number }): {
      (): AppProcess[]
      0: AppProcess
    }
  }
  keyCode(code: number, options: { using: string[] }): void
  keystroke(character: string, options: { using: string[] }): void
}
