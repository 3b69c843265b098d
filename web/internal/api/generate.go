package api

// The request types come from openapi.yaml. Naming the version keeps the
// generator's dependencies out of this module.
//go:generate go run github.com/oapi-codegen/oapi-codegen/v2/cmd/oapi-codegen@v2.9.0 -config codegen.yaml openapi.yaml
