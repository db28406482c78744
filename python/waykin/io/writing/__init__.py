"""Writing tables. Collections and results each make a `sheet.Sheet`, which every format takes."""
