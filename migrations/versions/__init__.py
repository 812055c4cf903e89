"""One file for each revision, named NUMBER_subject.py."""
