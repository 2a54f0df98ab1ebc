CFLAGS = -Wall -Wextra
OBJECTS = main.o plan.o

plan: $(OBJECTS)
	$(CC) -o $@ $(OBJECTS)

clean:
	rm -f plan *.o

.PHONY: clean
