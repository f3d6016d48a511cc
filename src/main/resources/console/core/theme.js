// Light or dark: the system's choice, until the user makes one.

const systemDark = matchMedia("(prefers-color-scheme: dark)");
const root = document.documentElement;

function apply() {
  root.dataset.theme = localStorage.getItem("dibs-theme") ?? (systemDark.matches ? "dark" : "light");
}

export function followTheme() {
  systemDark.onchange = apply;
  apply();
}

export function toggleTheme() {
  localStorage.setItem("dibs-theme", root.dataset.theme === "dark" ? "light" : "dark");
  apply();
}
