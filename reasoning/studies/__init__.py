"""Running a method, or one of the papers' studies, against reference links."""
