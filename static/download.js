// A fresh receipt starts its download. The mark then leaves the address, so that a reload does not start another.
if (new URLSearchParams(location.search).has("download")) {
  history.replaceState(null, "", location.pathname);
  document.getElementById("download")?.click();
}
