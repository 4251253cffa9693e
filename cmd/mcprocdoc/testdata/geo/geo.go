// Package geo stands for a module that the service does not own.
package geo

type Point struct {
	// Lat is degrees north.
	// +optional
	Lat  float64 `json:"lat"`
	Unit Unit    `json:"unit"`
}

type Unit string

const (
	Mile      Unit = "mi"
	Kilometre Unit = "km"
	Default        = Kilometre
	furlong   Unit = "unreached"
)

type Line struct {
	From Point // unreached
}
