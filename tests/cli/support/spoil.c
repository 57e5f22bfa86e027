/* Preloaded between clinfo and the loader, this spoils a real driver. Its variables are:
 *
 * SPOIL_SOURCE  Text to put before each program's source.
 * SPOIL_CALL    A function that does nothing. Or the id of a query, which fails.
 * SPOIL_CLAIMS  Extensions that each device lists besides its own. Those for queues and semaphores
 *               then work, through what the driver has.
 *
 * It needs no OpenCL headers, since every argument fits in a register or in one place on the stack. */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef size_t word;
typedef word (*function)();

enum { INVALID_VALUE = -30, DEVICE_EXTENSIONS = 0x1030 };

static function real(const char *name) {
    return (function)dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), name);
}

static const char *setting(const char *name) {
    return getenv(name) ? getenv(name) : "";
}

static int is_spoiled(const char *name) {
    return strcmp(setting("SPOIL_CALL"), name) == 0;
}

static int is_spoiled_query(unsigned id) {
    return strtoul(setting("SPOIL_CALL"), NULL, 16) == id;
}

word clCreateProgramWithSource(word context, word count, char **source, size_t *length, word status) {
    char *text;
    asprintf(&text, "%s\n%.*s", setting("SPOIL_SOURCE"), (int)*length, *source);
    return real(__func__)(context, 1, &text, NULL, status);
}

int clGetPlatformInfo(word platform, unsigned id, word room, word to, word size) {
    return is_spoiled_query(id) ? INVALID_VALUE : real(__func__)(platform, id, room, to, size);
}

int clGetDeviceInfo(word device, unsigned id, word room, char *to, size_t *size) {
    if (is_spoiled_query(id)) return INVALID_VALUE;
    if (id != DEVICE_EXTENSIONS) return real(__func__)(device, id, room, to, size);
    char own[8000], all[9000];
    real(__func__)(device, id, sizeof own, own, NULL);
    size_t length = sprintf(all, "%s %s", own, setting("SPOIL_CLAIMS")) + 1;
    if (size) *size = length;
    if (to) memcpy(to, all, length < room ? length : room);
    return 0;
}

#define WORDS word a, word b, word c, word d, word e, word f, word g, word h, word i, word j, word k, word l, word m
#define PASS a, b, c, d, e, f, g, h, i, j, k, l, m

/* Spoiled, it returns 0: success for a command, and NULL for an object. */
#define SPOILABLE(name) \
    word name(WORDS) { return is_spoiled(#name) ? 0 : real(#name)(PASS); }

SPOILABLE(clEnqueueCopyBuffer)
SPOILABLE(clEnqueueCopyBufferRect)
SPOILABLE(clEnqueueFillBuffer)
SPOILABLE(clCreateSubBuffer)
SPOILABLE(clCreateUserEvent)
SPOILABLE(clGetEventProfilingInfo)
SPOILABLE(clCreateProgramWithBinary)
SPOILABLE(clCreateProgramWithIL)
SPOILABLE(clLinkProgram)
SPOILABLE(clCreateSubDevices)
SPOILABLE(clSVMAlloc)

/* A hint is dropped, which any driver may do. */
word clCreateCommandQueueWithProperties(word context, word device, word *list, word status) {
    if (is_spoiled(__func__)) return 0;
    int is_hint = list && (*list == 0x1096 || *list == 0x1097);
    return real(__func__)(context, device, is_hint ? NULL : list, status);
}

static word nothing(void) { return 0; }

static word semaphore(word context, word list, int *status) {
    *status = 0;
    return 1;
}

static word signal_semaphore(word queue) { return real("clFinish")(queue); }

void *clGetExtensionFunctionAddressForPlatform(word platform, const char *name) {
    if (is_spoiled(name)) return nothing;
    if (strcmp(name, "clCreateCommandQueueWithPropertiesKHR") == 0) return clCreateCommandQueueWithProperties;
    if (strcmp(name, "clCreateSemaphoreWithPropertiesKHR") == 0) return semaphore;
    if (strcmp(name, "clEnqueueSignalSemaphoresKHR") == 0) return signal_semaphore;
    if (strstr(name, "Semaphore")) return nothing;
    return (void *)real(__func__)(platform, name);
}
