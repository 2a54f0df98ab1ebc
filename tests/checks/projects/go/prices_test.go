package prices

import (
	"fmt"
	"testing"
)

func TestFine(t *testing.T) {
	for n := 0; n < 60; n++ {
		t.Run(fmt.Sprint("fine", n), func(t *testing.T) { t.Log("chatter") })
	}
}

func TestTotal(t *testing.T) {
	t.Errorf("got %d, want 42", 20+21)
}

func TestPanic(t *testing.T) {
	var basket map[string]int
	basket["apple"] = 1
}
