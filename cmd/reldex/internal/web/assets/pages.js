// The pages work without this file.

// Back brings a page's answer back, so its fields must show that answer's question again.
addEventListener("pageshow", (event) => {
  const [navigation] = performance.getEntriesByType("navigation");
  if (event.persisted || navigation?.type === "back_forward") {
    setTimeout(() => [...document.forms].forEach((form) => form.reset()));
  }
});
