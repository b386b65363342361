// The server reads the cookie at login. A session that began without it, as by single sign-on, reports it afterwards.
{
  const report = document.getElementById("report-zone");
  document.cookie = `daybook_zone=${Intl.DateTimeFormat().resolvedOptions().timeZone}; path=/; SameSite=Lax`;
  if (report) fetch(report.action, { method: "POST", body: new URLSearchParams(new FormData(report)), keepalive: true });
}
