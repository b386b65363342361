// The server reads the cookie at login. A session that began without it, as by single sign-on, reports it afterwards.
{
  const { report, token } = document.currentScript.dataset;
  document.cookie = `daybook_zone=${Intl.DateTimeFormat().resolvedOptions().timeZone}; path=/; SameSite=Lax`;
  if (report) fetch(report, { method: "POST", headers: { "X-CSRFToken": token }, keepalive: true });
}
