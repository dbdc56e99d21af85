package check

func versionChecks() []definition { return nil }
