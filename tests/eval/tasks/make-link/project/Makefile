CFLAGS = -Wall -Wextra
OBJECTS = main.o

diagonal: $(OBJECTS)
	$(CC) -o $@ $(OBJECTS)

clean:
	rm -f diagonal *.o

.PHONY: clean
