// Package surfacetest checks what the public packages show and what they link.
package surfacetest
