Makefile
CLFLAGS := -DTILE=$(TILE) \
  -I inc # comment
CLFLAGS += -cl-std=CL2.0
all.cl: common.cl blur.cl $(wildcard k/*.cl)
	cat common.cl blur.cl > $@
	clang $(CLFLAGS) -x cl blur.cl
