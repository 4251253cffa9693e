package catalog

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"

	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"
)

// Chart writes a PNG bar chart of the twenty largest planets' radii.
func (s *Service) Chart(ctx context.Context, w io.Writer) error {
	const rowHeight, labelWidth, barWidth, valueWidth = 24, 120, 400, 90
	planets, err := s.query(ctx, `ORDER BY radius_km DESC LIMIT 20`)
	if err != nil {
		return err
	}
	canvas := image.NewRGBA(image.Rect(0, 0, labelWidth+barWidth+valueWidth, rowHeight*len(planets)+8))
	draw.Draw(canvas, canvas.Bounds(), image.White, image.Point{}, draw.Src)
	write := func(x, y int, text string) {
		(&font.Drawer{Dst: canvas, Src: image.Black, Face: basicfont.Face7x13, Dot: fixed.P(x, y)}).DrawString(text)
	}
	blue := image.NewUniform(color.RGBA{R: 0x2b, G: 0x6c, B: 0xb0, A: 0xff})
	for i, p := range planets {
		top, end := 8+i*rowHeight, labelWidth+max(1, int(barWidth*p.RadiusKM/planets[0].RadiusKM))
		draw.Draw(canvas, image.Rect(labelWidth, top, end, top+16), blue, image.Point{}, draw.Src)
		write(8, top+12, fmt.Sprintf("%.15s", p.Name))
		write(end+6, top+12, fmt.Sprintf("%.0f km", p.RadiusKM))
	}
	return png.Encode(w, canvas)
}
