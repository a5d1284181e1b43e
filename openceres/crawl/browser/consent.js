// The page's consent overlay with its buttons, or null.
() => {
  const TOPIC = /cookie|consent|gdpr|privacy|datenschutz|einwillig|confidentialit|privacidad|クッキー/i;
  const NAMED = /consent|gdpr|cookie[-_]?(banner|bar|notice|wall|law|popup|modal|dialog|overlay)/i;
  const DECLINE = /reject|decline|refuse|deny|necessary|essential|ablehnen|notwendig|rechazar|rifiut|weiger|拒否/i;
  const ACCEPT = /accept|agree|allow|got it|^ok(ay)?\b|continue|akzeptier|zustimm|einverstanden|acept|accett|aceit|同意/i;
  const BUTTONS = "button, [role=button], input[type=button], input[type=submit], a:not([href]), a[href='#']";
  const label = (button) => (button.textContent || button.value || "").trim();
  const isChoice = (button) => label(button).length < 50 && (DECLINE.test(label(button)) || ACCEPT.test(label(button)));

  for (const choice of [...document.querySelectorAll(BUTTONS)].filter(isChoice)) {
    let overlay = null;
    for (let element = choice.parentElement; element && element !== document.body; element = element.parentElement) {
      if (element.querySelector("main, article") || element.innerText.length > 3000) break;
      const floats = element.matches("dialog, [role$=dialog]") || getComputedStyle(element).position === "fixed";
      const named = NAMED.test(`${element.id} ${element.className}`);
      if (named ? !element.querySelector("h1") || floats : floats && TOPIC.test(element.textContent)) overlay = element;
    }
    if (overlay && choice.checkVisibility()) {
      const choices = [...overlay.querySelectorAll(BUTTONS)].filter(isChoice);
      const decline = choices.find((button) => DECLINE.test(label(button)));
      return { overlay, decline, accept: choices.find((button) => !DECLINE.test(label(button))) };
    }
  }
  return null;
}
