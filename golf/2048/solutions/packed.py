#coding:L1
import zlib
exec(zlib.decompress(bytes('ÍR	A0û?Fs”föLÛ„H!„m]Ãz“±éï7³%² D<¼ƒïò„6 Q©º4`°e¯·–qF‘NâBS‘è‘æ%B…ädAb¸=žLçÜœˆ«°ð(¾©Ìx¬mŽÈ×5¤ÒÐ‘V~©DÝ/¦93ÈJÁVDžL€…™{FruÁã€fæ];üb2jy«tÒ0{ám«/OF¤/^uÌ¤³À2‰TÇ\œ|"E-z#1@ÆüU\§ì/½¿ÞNB¹ìm@q ÿ]¢BÛ~„»\oæ>ÝîUmYey¬©u‡÷³þµ§‡','L1'),~9))