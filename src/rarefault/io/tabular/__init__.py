"""Tables, series and other files of named columns."""
