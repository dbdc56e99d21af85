package check

func probeChecks() []definition { return nil }
