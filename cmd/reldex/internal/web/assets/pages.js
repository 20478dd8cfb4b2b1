// The pages work without this file.

// Back brings a page's answer back, so its fields must show that answer's question again.
addEventListener("pageshow", (event) => {
  const [navigation] = performance.getEntriesByType("navigation");
  if (event.persisted || navigation?.type === "back_forward") {
    setTimeout(() => [...document.forms].forEach((form) => form.reset()));
  }
});

// Words narrow the findings of a triage.
const sieve = document.getElementById("sieve");
if (sieve) {
  sieve.parentElement.hidden = false;
  sieve.addEventListener("input", () => {
    const words = sieve.value.toLowerCase().split(/\s+/);
    for (const row of document.querySelectorAll(".findings tbody tr")) {
      const text = row.textContent.toLowerCase();
      row.hidden = !words.every((word) => text.includes(word));
    }
  });
}
