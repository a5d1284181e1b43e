// Finds the fields with these names or ids, fills them in and submits their form.
(names) => {
  const shown = [...document.querySelectorAll("input, select, textarea")].filter((own) => own.checkVisibility());
  const fields = names.map((name) => shown.find((own) => own.name === name || own.id === name));
  const form = fields.at(-1)?.form;
  // A field named "action" would hide the form's property of that name.
  const action = form ? new URL(form.getAttribute("action") ?? "", document.baseURI).href : "";
  const isLoaded = document.readyState === "complete";

  // `passwords` says for each field whether it hides its text. It is null while some field is missing.
  const look = () => ({
    url: location.href,
    action: action.startsWith("http") ? action : location.href,
    isLoaded,
    names: shown.map((own) => own.name || own.id).filter(Boolean),
    passwords: isLoaded && fields.every(Boolean) ? fields.map((own) => own.type === "password") : null,
  });

  const submit = async (values, checkedUrl) => {
    if (location.origin !== new URL(checkedUrl).origin) return;
    fields.forEach((field, position) => {
      if (field.type === "checkbox") return field.checked || field.click();
      // Frameworks such as React watch the element's own property, and would miss a plain assignment.
      Object.getOwnPropertyDescriptor(Object.getPrototypeOf(field), "value").set.call(field, values[position]);
      for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true }));
    });
    // A framework enables its button only after it has seen the values.
    await new Promise((resolve) => setTimeout(resolve, 100));
    const follows = (own) => fields.at(-1).compareDocumentPosition(own) & Node.DOCUMENT_POSITION_FOLLOWING;
    const buttons = [...(form ?? document).querySelectorAll("button, [type=submit], [type=button]")].filter(follows);
    const button = buttons.find((own) => own.type === "submit") ?? buttons.at(form ? -1 : 0);
    button ? button.click() : form?.requestSubmit();
  };

  return { look, submit };
}
