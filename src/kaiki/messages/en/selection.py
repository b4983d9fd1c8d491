MESSAGES = {
    "rows_excluded": "Left out {count:row|rows} by number (row {rows}).",
    "rows_filtered": "Left out {count:row|rows} where “{condition}” is not true.",
    "none_met": "“{condition}” is true in none of the {rows:row|rows}. Check its numbers, and the spelling and case of its text.",
    "no_such_row": "Row {row} can't be excluded, because the table has {rows:data row|data rows}. Count from 1 at the first row of data.",
    "bad_rows": "“{value}” is not a row number or a range. Count from 1 at the first row of data, as in 3,7-9.",
    "not_a_condition": "A comparison is needed at {place}. Write one such as year >= 2000, and join several with “and” or “or”.",
    "not_a_number": "“{value}” at {place} is compared with numbers, but is not one. Give a number, or a column of text.",
    "not_text": "A column of text is compared with a calculation at {place}. If that is text, put it in quotes.",
}
