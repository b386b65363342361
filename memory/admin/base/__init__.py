"""The site, lists, forms and middleware that every admin page shares."""
