// A Redis module that declares commands and their keys, and does none of their work.
//
// Its arguments are, for each command: the name, the arity, the flags, the number of key
// specifications, and five words for each of those, as in `2 keynum 0 1 1`.

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

// The server's packages have no header, so this is the part of its module ABI that is needed.
enum { READ_WRITE = 2, BEGIN_AT_INDEX = 2, FIND_RANGE = 2, FIND_COUNTED = 3 };

typedef struct {
  const char *notes;
  uint64_t flags;
  int begin_kind;
  union {
    int index;
    struct {
      const char *word;
      int from;
    } keyword;
  } begin;
  int find_kind;
  int find[3];
} KeySpec;

typedef struct {
  int number;
  size_t history_size, key_spec_size, argument_size;
} Layout;

typedef struct {
  const Layout *layout;
  const void *summary, *complexity, *since, *history, *tips;
  int arity;
  KeySpec *key_specs;
  void *arguments;
} CommandInfo;

typedef int Handler(void *context, void **words, int count);

static void (*SetModuleAttribs)(void *context, const char *name, int version, int api);
static const char *(*StringPtrLen)(void *string, size_t *length);
static int (*CreateCommand)(void *context, const char *name, Handler *, const char *flags,
                            int first, int last, int step);
static void *(*GetCommand)(void *context, const char *name);
static int (*SetCommandInfo)(void *command, const CommandInfo *);
static int (*ReplyWithError)(void *context, const char *error);

static int answer(void *context, void **words, int count) {
  (void)words, (void)count;
  return ReplyWithError(context, "WRONGTYPE Operation against a key holding the wrong kind of value");
}

static const char *next_word(void ***words) { return StringPtrLen(*(*words)++, NULL); }

static int declare(void *context, void ***words) {
  static const Layout layout = {.number = 1, .key_spec_size = sizeof(KeySpec)};
  const char *name = next_word(words);
  int arity = atoi(next_word(words));
  const char *flags = next_word(words);
  int count = atoi(next_word(words));

  KeySpec specs[count + 1];
  memset(specs, 0, sizeof specs);
  for (KeySpec *spec = specs; spec < specs + count; spec++) {
    spec->flags = READ_WRITE;
    spec->begin_kind = BEGIN_AT_INDEX;
    spec->begin.index = atoi(next_word(words));
    spec->find_kind = strcmp(next_word(words), "range") == 0 ? FIND_RANGE : FIND_COUNTED;
    for (int i = 0; i < 3; i++) spec->find[i] = atoi(next_word(words));
  }

  // This fails for a command that the server has itself, which then needs no stand-in.
  if (CreateCommand(context, name, answer, flags, 0, 0, 0) != 0) return 0;
  CommandInfo info = {.layout = &layout, .arity = arity, .key_specs = specs};
  return SetCommandInfo(GetCommand(context, name), &info);
}

int RedisModule_OnLoad(void *context, void **words, int count) {
  // A context starts with the function that finds the others.
  int (*find)(const char *name, void *function) = *(void **)context;
#define FIND(name) find("RedisModule_" #name, &name)
  if (FIND(SetModuleAttribs) || FIND(StringPtrLen) || FIND(CreateCommand) || FIND(GetCommand) ||
      FIND(SetCommandInfo) || FIND(ReplyWithError))
    return 1;

  SetModuleAttribs(context, "stand-ins", 1, 1);
  for (void **end = words + count; words < end;)
    if (declare(context, &words) != 0) return 1;
  return 0;
}
