"""One description of a report, and its three forms: HTML, Excel and PowerPoint."""
