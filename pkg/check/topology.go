package check

func schedulingChecks() []definition { return nil }
