"""The operations, fields, paging and errors that every REST route shares."""
