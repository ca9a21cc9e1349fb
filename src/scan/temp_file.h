/*
 * temp_file.h
 *		Reads and writes a temporary file at given places.
 */
#ifndef HLL_SCAN_TEMP_FILE_H
#define HLL_SCAN_TEMP_FILE_H

#include "storage/buffile.h"

/* All zeros is the start of the file. */
typedef struct FilePlace
{
	int32 segment; /* of the BufFile, whose segments have a gigabyte */
	uint32 offset;
} FilePlace;

static inline void
file_seek(BufFile *file, FilePlace place)
{
	if (BufFileSeek(file, place.segment, place.offset, SEEK_SET) != 0)
		ereport(ERROR, (errcode_for_file_access(),
						errmsg("could not seek in the temporary file of an hll aggregate")));
}

static inline void
file_read(BufFile *file, FilePlace place, void *bytes, size_t size)
{
	file_seek(file, place);
	if (BufFileRead(file, bytes, size) != size)
		ereport(ERROR, (errcode_for_file_access(),
						errmsg("could not read from the temporary file of an hll aggregate")));
}

/* Returns the place after the bytes. */
static inline FilePlace
file_write(BufFile *file, FilePlace place, void *bytes, size_t size)
{
	int segment;
	off_t offset;

	file_seek(file, place);
	BufFileWrite(file, bytes, size);
	BufFileTell(file, &segment, &offset);
	return (FilePlace){segment, (uint32) offset};
}

#endif
