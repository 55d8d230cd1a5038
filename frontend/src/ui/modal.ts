/** An attachment that opens a dialog as a modal one, and gives the focus back when it goes. */
export function modal(dialog: HTMLDialogElement) {
  const opener = document.activeElement
  dialog.showModal()
  return () => {
    const unclaimed = document.activeElement === document.body || dialog.contains(document.activeElement)
    if (unclaimed && opener instanceof HTMLElement) opener.focus()
  }
}
