// Runs before anything is drawn, so that neither the wrong theme nor a quiz's answer shows for a moment.
"use strict";

const THEME_KEY = "tlawitness-theme";

if (new URLSearchParams(location.hash.slice(1)).has("quiz")) document.documentElement.classList.add("quiz");
try {
  const theme = localStorage.getItem(THEME_KEY);
  if (theme) document.documentElement.dataset.theme = theme;
} catch {
  // Where a browser keeps no storage for a file, the theme is the system's.
}

function toggleTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
  try {
    localStorage.setItem(THEME_KEY, dataset.theme);
  } catch {
    // It then lasts until the page is closed.
  }
}
