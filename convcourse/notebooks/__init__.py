"""Running a student's notebook and marking it, by one rule at home and at grading.

`steps` and `plan` read it. `shell` runs it, in a process that `watch` holds to the limits and that
`session` starts again as needed. `marking` decides what each answer is worth.
"""
