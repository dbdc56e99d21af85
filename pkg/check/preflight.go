package check

func preflightResults(input) []Result { return nil }
