// A large file takes minutes to send, during which the browser shows nothing.
const uploadForm = document.querySelector("input[type=file]").form;

function showUploading(uploading) {
  document.getElementById("uploading").hidden = !uploading;
  uploadForm.querySelector("button.db-primary").disabled = uploading;
}

uploadForm.addEventListener("submit", () => showUploading(true));
window.addEventListener("pageshow", () => showUploading(false));
