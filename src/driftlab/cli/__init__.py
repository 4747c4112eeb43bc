"""The commands behind `cli`. Each is imported when it is called, so that --help is quick."""
