"""Running students' code where it can do no harm.

grader (the only writer)
  host (a clean environment; imports torch once)
    judge, one for each core (knows the seed, reads submissions, decides scores)
      warden (forked before the judge learned anything)
        task (one student's notebook, confined, then thrown away)
"""
